#pragma once

#include "protocol/call.hpp"
#include "runtime/operation.hpp"

#include <memory>
#include <utility>

namespace kvlease::detail {

/// An operation of one request, tried again up to `retryAttempts` times.
class RequestOperation : public Operation, public Call {
public:
    RequestOperation(Runtime& runtime, Request initial) : Operation{runtime}, Call{std::move(initial)} {}

    /// Only the reply tells what an unsafe request has done, and it may carry the only copy of an item.
    void interrupt(Failure failure) override {
        if (mayTakeEffect()) {
            interruption_ = std::move(failure);
        } else {
            abort(std::move(failure));
        }
    }

protected:
    [[nodiscard]] virtual bool mayTakeEffect() const noexcept {
        return request.resend == Resend::unsafe && progress.stage == Stage::sent;
    }

    void start() override { runtime().router().send(std::static_pointer_cast<RequestOperation>(shared_from_this())); }
    void onAborted() override { runtime().router().abandon(*this); }

    void onReply(Reply reply) override { finish({.reply = std::move(reply)}); }
    void onFailure(const Failure& failure) override {
        finish({interruption_ && !progress.mayHaveRun ? interruption_ : failure});
    }
    bool keepTrying(const Failure& /*failure*/) override {
        return !interruption_ && progress.failures <= runtime().config().retryAttempts;
    }

private:
    Failure interruption_;
};

}  // namespace kvlease::detail
