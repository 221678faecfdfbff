// Takes a lock as a user of the library, blocking and asynchronously, on the server at 127.0.0.1:PORT.

#include <kvlease/asio.hpp>

#include <boost/asio/use_future.hpp>

#include <iostream>
#include <mutex>
#include <stdexcept>
#include <string>

namespace {

void require(bool holds, const std::string& promise) {
    if (!holds) throw std::runtime_error{"not true: " + promise};
}

void takeLock(const std::string& port) {
    const auto config = kvlease::Config::fromUrl("redis://127.0.0.1:" + port);
    const auto holder = kvlease::Client::create(config);
    const auto rival = kvlease::Client::create(config);
    kvlease::RLock lock = holder.getLock("consumer");
    const kvlease::RLock rivalLock = rival.getLock("consumer");
    {
        const std::scoped_lock guard{lock};
        require(!rivalLock.tryAcquire(), "a held lock is refused to another client");
    }
    kvlease::Lease lease = rivalLock.tryAcquire(boost::asio::use_future).get();
    require(static_cast<bool>(lease), "a released lock goes to another client");
    lease.release();
}

}  // namespace

int main(int argc, char** argv) {
    try {
        require(argc == 2, "the only argument is the server's port");
        takeLock(argv[1]);
    } catch (const std::exception& error) {
        std::cerr << "consumer: " << error.what() << '\n';
        return 1;
    }
    std::cout << "consumer: took and released a lock\n";
}
