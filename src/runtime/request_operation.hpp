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

protected:
    void start() override { runtime().router().send(std::static_pointer_cast<RequestOperation>(shared_from_this())); }
    void onAborted() override { runtime().router().abandon(*this); }

    void onReply(Reply reply) override { finish({.reply = std::move(reply)}); }
    void onFailure(const Failure& failure) override { finish({failure}); }
    bool keepTrying(const Failure& /*failure*/) override {
        return progress.failures <= runtime().config().retryAttempts;
    }
};

}  // namespace kvlease::detail
