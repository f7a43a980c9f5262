"""The browser front end (extra `app`). It turns a form into a study; the library does the rest."""
