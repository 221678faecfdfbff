#include "harness/suite.hpp"
#include "lock/benchmarks.hpp"

int main(int argc, char** argv) {
    using namespace kvlease::bench;
    return Suite::main(argc, argv, [](Suite& suite) {
        addBlockingLocks(suite);
        addAsynchronousLocks(suite);
        addFootprint(suite);
    });
}
