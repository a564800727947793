"""The CLI's commands: options in, one Workspace call, result out."""
