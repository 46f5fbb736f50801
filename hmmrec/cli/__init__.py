"""The command line: one thin module a command, with heavy imports deferred so that help is instant."""
