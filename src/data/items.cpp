#include <kvlease/detail/items.hpp>

#include "coordination/engine.hpp"
#include "core/text.hpp"
#include "runtime/request_operation.hpp"

#include <fmt/core.h>
#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

namespace kvlease::detail {

namespace {

/// Pushes popped bytes to the side list, and then fails with `errc::undecodable`.
class SaveUndecodable final : public RequestOperation {
public:
    SaveUndecodable(SharedTarget source, std::vector<std::string> words, std::string cause)
        : RequestOperation{source->engine->runtime(), {}},
          source_{std::move(source)},
          sideList_{source_->withSuffix("undecodable")},
          unsaved_{std::move(words)},
          cause_{std::move(cause)} {
        // Saved twice is better than lost.
        request = Request::onKey(Resend::harmless, "RPUSH", sideList_).expecting(Reply::Type::integer);
        for (const std::string& word : unsaved_) request.arguments.add(word);
    }

    /// A closed client never starts the operation, so this is the one place that every failure passes.
    ~SaveUndecodable() override {
        if (unsaved_.empty()) return;
        std::string dump;
        for (const std::string& word : unsaved_) boost::algorithm::hex_lower(word, std::back_inserter(dump += ' '));
        runtime().log().warn("{}. They were taken out and could not be saved in {}; in hex:{}", cause_,
                             quote(sideList_), dump);
    }

    [[nodiscard]] bool isRelease() const noexcept override { return true; }
    void interrupt(Failure /*failure*/) override {}

private:
    void onReply(Reply /*reply*/) override {
        unsaved_.clear();
        const std::string message =
            fmt::format("{}. The call took effect, and they are now in the list {}", cause_, quote(sideList_));
        runtime().log().warn("{}", message);
        finish({{errc::undecodable, message}});
    }

    void onFailure(const Failure& failure) override {
        finish({{errc::undecodable, fmt::format("{}. The call took effect, and they are in the log, because saving "
                                                "them in the list {} failed ({})",
                                                cause_, quote(sideList_), failure.cause)}});
    }

    const SharedTarget source_;
    const std::string sideList_;
    std::vector<std::string> unsaved_;
    const std::string cause_;
};

class IgnoredCompletion final : public Completion {
public:
    [[nodiscard]] bool needsCallbackPool() const noexcept override { return false; }
    void complete(Outcome /*outcome*/) override {}
};

}  // namespace

void throwMisshapenReply(const Target& source) {
    throw Error{errc::protocolError, source.describe() + ": the reply does not have the shape that its command gives"};
}

ReplyWords wordsOf(const Reply& reply, std::size_t width, const Target& source) {
    if (reply.type == Reply::Type::nil) return {};
    const ReplyWords words = reply.type == Reply::Type::array ? ReplyWords{reply.elements} : ReplyWords{&reply, 1};
    const auto isText = [](const Reply& word) { return word.type == Reply::Type::text; };
    if (words.size() % width != 0 || !std::ranges::all_of(words, isText)) throwMisshapenReply(source);
    return words;
}

void Undecodables::add(ReplyWords item, const Error& error) {
    if (empty()) {
        // The final error adds the code's own message again.
        firstError_ = error.what();
        const std::string suffix = ": " + error.code().message();
        if (firstError_.ends_with(suffix)) firstError_.resize(firstError_.size() - suffix.size());
    }
    for (const Reply& word : item) words_.push_back(word.text);
}

FollowUp Undecodables::saveAndFail(const SharedTarget& source) && {
    return {std::make_shared<SaveUndecodable>(source, std::move(words_), std::move(firstError_))};
}

void Undecodables::saveInBackground(const SharedTarget& source) && {
    runAsync(std::move(*this).saveAndFail(source).operation, std::make_unique<IgnoredCompletion>());
}

}  // namespace kvlease::detail
