"""Machine learning on arrays. It knows nothing of jobs, HTTP or SQL."""
