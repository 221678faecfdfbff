#include "coordination/recount.hpp"

#include "coordination/engine.hpp"
#include "runtime/request_operation.hpp"

#include <kvlease/detail/checks.hpp>

#include <utility>

namespace kvlease::detail {

namespace {

class Recount final : public RequestOperation {
public:
    Recount(std::shared_ptr<Hold> hold, std::int64_t count, Span leastLease, bool isRelease)
        : RequestOperation{hold->target->engine->runtime(),
                           hold->target->kind->renew(*hold->target, hold->claim, inMilliseconds(leastLease), count)},
          hold_{std::move(hold)},
          leastLease_{leastLease},
          isRelease_{isRelease} {
        if (leastLease > Span::zero()) request.grantingReply = 1;
    }

    [[nodiscard]] bool isRelease() const noexcept override { return isRelease_; }

private:
    void start() override {
        if (Failure loss = watchdog().checkLoss(*hold_)) {
            finish({std::move(loss)});
        } else {
            RequestOperation::start();
        }
    }

    void onReply(Reply reply) override {
        if (reply.integer == 0) {
            watchdog().reportMissing(*hold_);
        } else if (leastLease_ > Span::zero()) {
            watchdog().extend(*hold_, progress.sentAt, leastLease_);
        }
        finish({firstOf(runtime().refusal(), watchdog().checkLoss(*hold_))});
    }

    void onFailure(const Failure& failure) override {
        if (failure.code == errc::wrongType) {
            onReply({});
        } else {
            finish({hold_->target->blame(failure)});
        }
    }

    [[nodiscard]] Watchdog& watchdog() const noexcept { return hold_->target->engine->watchdog(); }

    const std::shared_ptr<Hold> hold_;
    const Span leastLease_;
    const bool isRelease_;
};

}  // namespace

std::shared_ptr<Operation> makeRecount(std::shared_ptr<Hold> hold, std::int64_t count, Span leastLease,
                                       bool isRelease) {
    return std::make_shared<Recount>(std::move(hold), count, leastLease, isRelease);
}

}  // namespace kvlease::detail
