#include "experiments/commands/command_line.hpp"

int main(int argc, char** argv) { return gclab::run_command_line(argc, argv); }
