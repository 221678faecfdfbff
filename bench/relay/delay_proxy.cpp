// Makes a server seem farther away. It prints the URL to use in its place, and runs until it is killed.

#include "relay/relay.hpp"

#include <cstdlib>
#include <exception>
#include <iostream>
#include <stdexcept>

int main(int argc, char** argv) {
    try {
        if (argc != 3) throw std::invalid_argument{"usage: delay_proxy REDIS_URL ADDED_MICROSECONDS"};
        kvlease::bench::Relay relay{kvlease::detail::parseServerUrl(argv[1]).address,
                                    std::chrono::microseconds{std::stol(argv[2])}};
        std::cout << relay.url() << '\n' << std::flush;
        relay.run({});
    } catch (const std::exception& failure) {
        std::cerr << argv[0] << ": " << failure.what() << '\n';
    }
    return EXIT_FAILURE;
}
