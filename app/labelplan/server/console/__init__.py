"""The browser console: static pages that call `/v1`, and the sessions that let them."""
