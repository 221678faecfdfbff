#pragma once

#include <kvlease/detail/failure.hpp>
#include <kvlease/detail/kind.hpp>
#include <kvlease/detail/request.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kvlease::detail {

class Engine;
class Hold;

using SharedTarget = std::shared_ptr<const Target>;

/// One named object of one client. Immutable once made, and shared by the handles and holds of that object.
struct Target {
    /// Redisson's two ways to derive a name, which put it in the slot of `key`.
    [[nodiscard]] std::string withPrefix(std::string_view prefix) const;
    [[nodiscard]] std::string withSuffix(std::string_view suffix) const;
    /// For keys that Java does not know, where `a` and `{a}` need not share one.
    [[nodiscard]] std::string withOwnSuffix(std::string_view suffix) const;
    [[nodiscard]] const std::string& clientId() const noexcept;
    /// The main key, then at most `sideKeyLimit` side keys.
    [[nodiscard]] Words keys(std::size_t sideKeyLimit = std::string::npos) const;
    /// Such as `lock "order:42"`.
    [[nodiscard]] std::string describe() const;
    /// Puts that before the cause.
    [[nodiscard]] Failure blame(const Failure& failure) const;

    std::shared_ptr<Engine> engine;
    const Kind* kind = nullptr;
    std::string name;
    /// The name after `Config::nameMapper`.
    std::string key;
    std::size_t keyHash = 0;
    /// Empty if nothing is announced.
    std::string channel;
    std::vector<std::string> sideKeys;
    /// What the handle was made with: a token bucket's rate, or a candidate's name.
    Words settings;
    /// A multi-lock's locks, in the order in which they are waited for.
    std::vector<SharedTarget> members;
    /// The server refuses each request unless this hold exists. Null stands for an empty lease.
    std::optional<std::shared_ptr<Hold>> guard;
};

/// Hash and equality for tables by key. Handles of one key may have different targets, and different kinds.
struct SameKey {
    using is_transparent = void;

    template <class Pointer>
    std::size_t operator()(const Pointer& target) const noexcept {
        return target->keyHash;
    }

    template <class Left, class Right>
    bool operator()(const Left& left, const Right& right) const noexcept {
        return &*left == &*right ||
               (left->keyHash == right->keyHash && left->engine == right->engine && left->key == right->key);
    }
};

/// Throws `Error` if `name` cannot name such an object.
[[nodiscard]] SharedTarget makeTarget(std::shared_ptr<Engine> engine, const Kind& kind, std::string_view name,
                                      Words settings = {});
/// The same key as another kind of object.
[[nodiscard]] SharedTarget asKind(const Target& target, const Kind& kind);
/// Throws `Error` unless they are at least one lock, all of one client, and no two exclude each other.
[[nodiscard]] SharedTarget makeMultiLockTarget(std::vector<SharedTarget> locks);

}  // namespace kvlease::detail
