"""The CLI's commands: options in, one Workspace call, result out.

Nothing heavy is imported at the top of these modules, so that `--help` and completion are quick.
"""
