#pragma once

#include "core/clock.hpp"
#include "core/pinned.hpp"
#include "core/server_url.hpp"

#include <kvlease/detail/failure.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace kvlease::detail {

struct NetContext;

/// One socket. Unless a member says otherwise, it is called on the socket's loop, and so are the handlers.
class Transport : Pinned {
public:
    using Handler = std::function<void(const Failure& failure)>;
    using ReadHandler = std::function<void(const Failure& failure, std::string_view bytes)>;

    [[nodiscard]] static std::shared_ptr<Transport> create(const NetContext& context, std::size_t loopIndex);

    virtual ~Transport() = default;

    /// From any thread.
    virtual void post(std::function<void()> action) = 0;

    /// Runs `work`, which may block for ever or throw, off the loop, and then `handler` if the transport still exists.
    virtual void offload(std::function<void()> work, Handler handler) = 0;

    /// Resolves the host anew, tries each of its addresses for an equal share of `timeout`, and sets up TLS.
    virtual void connect(const Address& address, Span timeout, Handler handler) = 0;
    /// One read and one write may be under way. The handler must keep the transport and `bytes` alive.
    virtual void read(ReadHandler handler) = 0;
    virtual void write(std::string_view bytes, Handler handler) = 0;
    virtual void close() = 0;

    /// Takes the idle socket out of the reactor, so that its replies no longer wake the loop.
    [[nodiscard]] virtual bool park() = 0;
    [[nodiscard]] virtual bool unpark() = 0;

    /// From any one thread at a time, while parked; `sendNow` also on a plain socket that is not.
    /// They give up quietly, on errors too: the loop then takes over. Returns how much was written without blocking.
    [[nodiscard]] virtual std::size_t sendNow(std::string_view bytes) = 0;
    /// Blocks for a few milliseconds at most, so that the caller stays cancellable.
    [[nodiscard]] virtual std::string_view receiveBriefly() = 0;
};

}  // namespace kvlease::detail
