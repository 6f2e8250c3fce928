import subprocess
import sys


def test_the_clients_load_neither_the_web_framework_nor_the_database_layer():
    program = "import sys, labelplan.review_client; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "labelplan.client" in loaded
    assert not loaded & {"fastapi", "starlette", "sqlalchemy"}
