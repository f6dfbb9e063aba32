"""One module for each command. Each declares its flags, makes one call into the library, and prints the result.

A command's docstring is its help. Its imports wait until it runs, so that help is instant.

`@with_study_flags` adds the role flags of `StudyFlags`, such as `--maximize` and `--factor`, and `@with_options` adds
the fields of any other dataclass as flags. The command gets them together, as its parameter `flags`.
"""
