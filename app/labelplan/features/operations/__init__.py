"""Jobs, the audit log and health, over HTTP."""
