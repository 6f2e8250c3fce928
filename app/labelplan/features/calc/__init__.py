"""The synchronous calculators. Each module holds requests, answers and the functions between them."""
