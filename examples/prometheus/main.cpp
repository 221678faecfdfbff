// Serves a client's metrics in Prometheus' text format, while a few threads contend for a lock.
//
// usage: prometheus REDIS_URL [PORT [SCRAPES]]
// It listens on 127.0.0.1, on a free port if PORT is 0, and exits after SCRAPES requests if that is given.

#include "exposition.hpp"

#include <kvlease/kvlease.hpp>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include <array>
#include <iostream>
#include <limits>
#include <span>
#include <string>
#include <thread>

namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using namespace std::chrono_literals;

void contend(const std::stop_token& stop, const kvlease::RLock& lock) {
    while (!stop.stop_requested()) {
        try {
            if (const kvlease::Lease lease = lock.tryAcquire(10ms, stop)) std::this_thread::sleep_for(5ms);
        } catch (const kvlease::Error&) {
            std::this_thread::sleep_for(100ms);  // the metrics show it
        }
    }
}

void answer(tcp::socket scraper, const kvlease::Client& client) {
    constexpr std::size_t longestRequest = 8192;
    boost::system::error_code failure;
    std::string request;
    asio::read_until(scraper, asio::dynamic_buffer(request, longestRequest), "\r\n\r\n", failure);
    if (failure) return;
    const std::string response =
        "HTTP/1.0 200 OK\r\nContent-Type: text/plain; version=0.0.4\r\n\r\n" + exposition(client.getMetrics());
    asio::write(scraper, asio::buffer(response), failure);
}

void serve(std::span<char*> arguments) {
    kvlease::Config config = kvlease::Config::fromUrl(arguments[1]);
    config.observer = [](const kvlease::Event& event) {
        if (event.type == kvlease::Event::Type::lost)
            std::cerr << "alert: lost " << event.kind << ' ' << event.name << '\n';
    };
    const kvlease::Client client = kvlease::Client::create(config);
    const kvlease::RLock lock = client.getLock("prometheus-example");
    const std::array workers{std::jthread{contend, lock}, std::jthread{contend, lock}, std::jthread{contend, lock}};

    asio::io_context context;
    const auto port = static_cast<asio::ip::port_type>(arguments.size() > 2 ? std::stoi(arguments[2]) : 9464);
    tcp::acceptor acceptor{context, {asio::ip::address_v4::loopback(), port}};
    std::cout << "http://" << acceptor.local_endpoint() << "/metrics\n" << std::flush;
    for (long left = arguments.size() > 3 ? std::stol(arguments[3]) : std::numeric_limits<long>::max(); left > 0;
         --left)
        answer(acceptor.accept(), client);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 2 || argc > 4) {
        std::cerr << "usage: prometheus REDIS_URL [PORT [SCRAPES]]\n";
        return 2;
    }
    try {
        serve({argv, static_cast<std::size_t>(argc)});
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
