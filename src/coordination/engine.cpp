#include "coordination/engine.hpp"

namespace kvlease::detail {

namespace {

/// What callbacks still get when waiting for releases has used up the whole timeout.
constexpr Span leastDrainTime = std::chrono::milliseconds{100};

}  // namespace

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
        runtime_.whenNonePending(
            [this, releasesDone] { queues_.whenEmpty([releasesDone] { releasesDone->set_value(); }); });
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
        self->runtime_.meter().drain(deadline);
        self->runtime_.log().drain(std::max(deadline, BootClock::now() + Log::briefDrain));
    };
    if (EventLoops::onIoThread()) {
        WorkerPool{1}.post(std::move(finish));  // an I/O thread can neither wait for replies nor join itself
    } else {
        finish();
    }
}

}  // namespace kvlease::detail
