import numpy as np

from labelplan.stats.coding_errors import CodingErrors
from labelplan.stats.gain_curves import GainCurves, Queue, gain_curves


def test_reads_until_is_the_reverse_of_after():
    none = np.zeros((4, 4))
    curves = GainCurves(np.array([[0, 10, 50, 90.0]] * 4), none, np.array([[5, 5, 9, 9.0]] * 4), none)
    assert curves.reads_until(np.array([5, 7, 9, 10.0])).tolist() == [0, 30, 50, np.inf]
    assert curves.after(np.array([0, 30, 50.0])).found[0].tolist() == [5, 7, 9]


def test_a_check_comes_after_its_reading_and_before_poorer_reading_unless_it_is_dear():
    queue = Queue(*np.array([[[100, 1_000]], [[80, 10]], [[20, 0]]], float))
    errors = CodingErrors.to_come(0.25, 0, draws=1)
    cheap, dear = (gain_curves(queue, 5, errors, price) for price in (0.1, 100))
    assert (cheap.reads.tolist(), cheap.found.tolist()) == ([[0, 100, 140, 1_140]], [[5, 65, 85, 95]])
    assert (dear.checks.tolist(), dear.found.tolist()) == ([[0, 0, 0, 40]], [[5, 65, 75, 95]])
