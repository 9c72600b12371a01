"""Downloads, and a page's experiment as a script or a notebook. Start with `forms`."""
