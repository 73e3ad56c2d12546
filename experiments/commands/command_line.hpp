#pragma once

namespace gclab {

/// All of `main`: runs the command that the arguments name, and returns the exit code.
/// Another program gets gclab's commands by linking `gclab_command_line` and calling this.
int run_command_line(int argc, const char* const* argv);

}  // namespace gclab
