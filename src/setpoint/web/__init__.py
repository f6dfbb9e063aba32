"""The browser app, and predictions over HTTP. Its libraries are imported only when it is served."""
