#pragma once

#include "core/pinned.hpp"
#include "core/server_url.hpp"

#include <initializer_list>
#include <string>
#include <string_view>

namespace kvlease::bench {

/// A command and its only acceptable reply, both in wire form, so that nothing is encoded or parsed while measuring.
struct Exchange {
    Exchange(std::initializer_list<std::string_view> words, std::string expectedReply);

    std::string request;
    std::string reply;
};

/// A blocking, logged-in TCP connection. Every failure throws.
class BareSocket {
public:
    explicit BareSocket(const detail::ServerUrl& server);

    void perform(const Exchange& exchange) const;

private:
    struct Descriptor : detail::Pinned {
        explicit Descriptor(int opened) noexcept : number{opened} {}
        ~Descriptor();

        int number;
    };

    Descriptor socket_;
};

}  // namespace kvlease::bench
