#pragma once

#include <kvlease/detail/data_object.hpp>
#include <kvlease/detail/guard.hpp>
#include <kvlease/lease.hpp>

#include <cstdint>
#include <utility>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

/// A 64-bit counter, shared with Java Redisson's `RAtomicLong`. One that does not exist is 0. A sum that would overflow
/// fails with `errc::serverError` and changes nothing. Results are `std::int64_t` unless stated.
class RAtomicLong : public detail::DataObject {
    struct Taken {
        std::int64_t operator()(const detail::Outcome& outcome) const {
            return detail::DecodePopped<detail::ValueItem<std::int64_t, LongCodec>>{source}(outcome).value_or(0);
        }

        detail::SharedTarget source;
    };

    struct BeforeAdding {
        std::int64_t operator()(const detail::Outcome& outcome) const {
            return storedInteger(outcome.reply, *source) - delta;
        }

        detail::SharedTarget source;
        std::int64_t delta;
    };

public:
    using DataObject::DataObject;

    /// The same object, on which the server runs a call only while `lease` is held. Otherwise the call fails with
    /// `errc::lost` and changes nothing. On a cluster, the two names must share a hash tag.
    [[nodiscard]] RAtomicLong guardedBy(const LeaseView& lease) const {
        return RAtomicLong{detail::guardedBy(*target(), holdOf(lease))};
    }

    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto get(Token&& token = {}) const {
        return call<detail::DecodeStoredInteger>(reading(anyReply, "GET"), std::forward<Token>(token));
    }

    /// No result. Like `getAndSet` and `compareAndSet`, it removes the expiry.
    template <detail::CallToken Token = detail::Blocking>
    auto set(std::int64_t value, Token&& token = {}) const {
        return call<detail::DecodeNothing>(writing(aText, "SET", value), std::forward<Token>(token));
    }

    /// Answers whether it was `expected`, and so has been set: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto compareAndSet(std::int64_t expected, std::int64_t update, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(running(anInteger, detail::scripts::valueCompareAndSet,
                                                   expected == 0 ? "either" : "value", expected, "value", update),
                                           std::forward<Token>(token));
    }

    template <detail::CallToken Token = detail::Blocking>
    auto getAndSet(std::int64_t value, Token&& token = {}) const {
        return call<Taken>(writing(anyReply, "SET", value, "GET"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto getAndDelete(Token&& token = {}) const {
        return call<Taken>(writing(anyReply, "GETDEL"), std::forward<Token>(token));
    }

    template <detail::CallToken Token = detail::Blocking>
    auto addAndGet(std::int64_t delta, Token&& token = {}) const {
        return call<detail::DecodeStoredInteger>(writing(anyReply, "INCRBY", delta), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto incrementAndGet(Token&& token = {}) const {
        return addAndGet(1, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto decrementAndGet(Token&& token = {}) const {
        return addAndGet(-1, std::forward<Token>(token));
    }

    template <detail::CallToken Token = detail::Blocking>
    auto getAndAdd(std::int64_t delta, Token&& token = {}) const {
        return perform(writing(anyReply, "INCRBY", delta), std::forward<Token>(token), BeforeAdding{target(), delta});
    }
    template <detail::CallToken Token = detail::Blocking>
    auto getAndIncrement(Token&& token = {}) const {
        return getAndAdd(1, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto getAndDecrement(Token&& token = {}) const {
        return getAndAdd(-1, std::forward<Token>(token));
    }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
