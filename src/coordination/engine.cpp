#include "coordination/engine.hpp"

#include <fmt/format.h>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

namespace kvlease::detail {

namespace {

/// What callbacks still get when waiting for releases has used up the whole timeout.
constexpr Span leastDrainTime = std::chrono::milliseconds{100};

}  // namespace

std::string Engine::makeId() { return boost::uuids::to_string(boost::uuids::random_generator{}()); }

Claim Engine::makeClaim(LeaseTerms terms) {
    const fmt::format_int serial{++claims_};
    Claim claim{.terms = terms};
    claim.owner.reserve(id_.size() + 1 + serial.size());
    claim.owner.append(id_).append(1, ':').append(serial.data(), serial.size());
    return claim;
}

void Engine::shutdown() {
    if (shutdownBegan_.exchange(true)) {
        // This caller may be about to exit the process, with the first one's releases still unsent.
        if (!EventLoops::onIoThread()) stopped_.wait_for(runtime_.config().timeout);
        return;
    }

    const auto releasesDone = std::make_shared<std::promise<void>>();
    {
        const Turn turn{runtime_.monitor()};
        runtime_.refuseWork();
        watchdog_.loseAll("the client was shut down");
        queues_.whenEmpty([releasesDone] { releasesDone->set_value(); });
    }
    auto finish = [self = shared_from_this(), releasesDone] {
        const Span timeout = self->runtime_.config().timeout;
        TimePoint deadline = BootClock::now() + timeout;
        releasesDone->get_future().wait_for(timeout);
        deadline = std::max(deadline, BootClock::now() + leastDrainTime);
        self->runtime_.stop();
        self->stopping_.set_value();
        self->runtime_.callbacks().drain(deadline);
        self->watchdog_.drain(deadline);
        self->runtime_.log().drain(std::max(deadline, BootClock::now() + Log::briefDrain));
    };
    if (EventLoops::onIoThread()) {
        WorkerPool{1}.post(std::move(finish));  // an I/O thread can neither wait for replies nor join itself
    } else {
        finish();
    }
}

}  // namespace kvlease::detail
