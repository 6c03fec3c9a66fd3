#include "tools/program.h"

int main(int argc, char** argv) { return gcnsim::tools::run_main(argc, argv); }
