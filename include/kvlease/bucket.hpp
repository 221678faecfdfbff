#pragma once

#include <kvlease/detail/data_object.hpp>
#include <kvlease/detail/guard.hpp>
#include <kvlease/lease.hpp>

#include <optional>
#include <utility>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

/// One value, shared with Java Redisson's `RBucket`. A write without a time to live removes the expiry.
template <class V, Codec<V> C = DefaultCodec<V>>
class RBucket : public detail::DataObject {
    using Value = detail::Encoded<V, C>;
    using Stored = detail::DecodeOptional<detail::ValueItem<V, C>>;
    using Taken = detail::DecodePopped<detail::ValueItem<V, C>>;

public:
    using DataObject::DataObject;

    /// The same object, on which the server runs a call only while `lease` is held. Otherwise the call fails with
    /// `errc::lost` and changes nothing. On a cluster, the two names must share a hash tag.
    [[nodiscard]] RBucket guardedBy(const LeaseView& lease) const {
        return RBucket{detail::guardedBy(*target(), holdOf(lease))};
    }

    /// `std::optional<V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto get(Token&& token = {}) const {
        return call<Stored>(reading(anyReply, "GET"), std::forward<Token>(token));
    }

    /// The length of the stored bytes: `std::int64_t`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto size(Token&& token = {}) const {
        return call<detail::DecodeInteger>(reading(anInteger, "STRLEN"), std::forward<Token>(token));
    }

    template <detail::CallToken Token = detail::Blocking>
    auto set(const V& value, Token&& token = {}) const {
        return call<detail::DecodeNothing>(writing(aText, "SET", Value{value}), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto set(const V& value, Duration timeToLive, Token&& token = {}) const {
        return call<detail::DecodeNothing>(writing(aText, "SET", Value{value}, "PX", detail::TimeToLive{timeToLive}),
                                           std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto setAndKeepTTL(const V& value, Token&& token = {}) const {
        return call<detail::DecodeNothing>(writing(aText, "SET", Value{value}, "KEEPTTL"), std::forward<Token>(token));
    }

    /// These answer whether they set it: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto setIfAbsent(const V& value, Token&& token = {}) const {
        return call<detail::DecodeNotNil>(writing(anyReply, "SET", Value{value}, "NX"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto setIfAbsent(const V& value, Duration timeToLive, Token&& token = {}) const {
        return call<detail::DecodeNotNil>(
            writing(anyReply, "SET", Value{value}, "NX", "PX", detail::TimeToLive{timeToLive}),
            std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto setIfExists(const V& value, Token&& token = {}) const {
        return call<detail::DecodeNotNil>(writing(anyReply, "SET", Value{value}, "XX"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto setIfExists(const V& value, Duration timeToLive, Token&& token = {}) const {
        return call<detail::DecodeNotNil>(
            writing(anyReply, "SET", Value{value}, "XX", "PX", detail::TimeToLive{timeToLive}),
            std::forward<Token>(token));
    }

    /// Writes `update` if the stored bytes are those of `expected`, and answers whether they were: `bool`.
    /// `std::nullopt` stands for no value, in either place.
    template <detail::CallToken Token = detail::Blocking>
    auto compareAndSet(const std::optional<V>& expected, const std::optional<V>& update, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(comparing(expected, update), std::forward<Token>(token));
    }

    /// These answer with the value before the call: `std::optional<V>`.
    template <detail::CallToken Token = detail::Blocking>
    auto getAndSet(const V& value, Token&& token = {}) const {
        return call<Taken>(writing(anyReply, "SET", Value{value}, "GET"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto getAndSet(const V& value, Duration timeToLive, Token&& token = {}) const {
        return call<Taken>(writing(anyReply, "SET", Value{value}, "GET", "PX", detail::TimeToLive{timeToLive}),
                           std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto getAndDelete(Token&& token = {}) const {
        return call<Taken>(writing(anyReply, "GETDEL"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto getAndExpire(Duration timeToLive, Token&& token = {}) const {
        return call<Stored>(writing(anyReply, "GETEX", "PX", detail::TimeToLive{timeToLive}),
                            std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto getAndClearExpire(Token&& token = {}) const {
        return call<Stored>(writing(anyReply, "GETEX", "PERSIST"), std::forward<Token>(token));
    }

private:
    [[nodiscard]] detail::CommandTask comparing(const std::optional<V>& expected,
                                                const std::optional<V>& update) const {
        detail::CommandTask task = running(anInteger, detail::scripts::valueCompareAndSet);
        appendOptional(task, expected);
        appendOptional(task, update);
        return task;
    }

    static void appendOptional(detail::CommandTask& task, const std::optional<V>& value) {
        append(task, value ? "value" : "nothing");
        if (value) {
            append(task, Value{*value});
        } else {
            append(task, "");
        }
    }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
