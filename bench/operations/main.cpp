#include "harness/suite.hpp"
#include "operations/benchmarks.hpp"

int main(int argc, char** argv) {
    using namespace kvlease::bench;
    return Suite::main(argc, argv, [](Suite& suite) {
        addLocks(suite);
        addLockStyles(suite);
        addSynchronizers(suite);
        addCollections(suite);
        addMessaging(suite);
        addSizes(suite);
        addFootprint(suite);
        addWaiters(suite);
    });
}
