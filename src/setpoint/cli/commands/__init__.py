"""One module for each command. Each declares its flags, makes one call into the library, and prints the result.

A command's docstring is its help. Its imports wait until it runs, so that help is instant.
"""
