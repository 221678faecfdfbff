#include "protocol/reply_reader.hpp"

#include "core/text.hpp"

#include <fmt/core.h>
#include <hiredis/hiredis.h>

#include <algorithm>
#include <new>
#include <tuple>
#include <utility>

namespace kvlease::detail {

namespace {

constexpr std::string_view lineEnd = "\r\n";
constexpr std::string_view noMemoryForReply = "there is not enough memory for it";
/// hiredis moves all that it has not yet parsed after every kilobyte of replies, so it is given little at a time.
constexpr std::size_t bytesPerParse = std::size_t{16} * 1024;

}  // namespace

/// hiredis's callbacks. One that returns null stops the parser.
struct ReplyReader::Builders {
    /// `fill` completes the new value, or returns false once it has refused it.
    template <class Fill>
    static void* place(const redisReadTask* task, Reply::Type type, const Fill& fill) noexcept {
        ReplyReader& self = *static_cast<ReplyReader*>(task->privdata);
        int depth = 0;
        for (const redisReadTask* outer = task->parent; outer != nullptr; outer = outer->parent) ++depth;
        try {
            if (depth > maxDepth) {
                self.refuse(fmt::format("it is nested more than {} deep", maxDepth));
                return nullptr;
            }
            Reply& reply = depth == 0 ? self.partial_ : static_cast<Reply*>(task->parent->obj)->elements.emplace_back();
            reply.type = type;
            return fill(self, reply) ? &reply : nullptr;
        } catch (const std::bad_alloc&) {
            return nullptr;
        }
    }

    static void* createString(const redisReadTask* task, char* text, std::size_t length) noexcept {
        const Reply::Type type = task->type == REDIS_REPLY_ERROR ? Reply::Type::error : Reply::Type::text;
        return place(task, type, [&](ReplyReader& self, Reply& reply) {
            // hiredis skips these two bytes unseen, and so would read on from the middle of something else.
            if (std::string_view{text + length, lineEnd.size()} != lineEnd) {
                self.refuse("a string is not as long as its header says");
                return false;
            }
            if ((task->type != REDIS_REPLY_STRING && !self.allowsLine(length)) || !self.charge(length, 1)) return false;
            reply.text = self.gathered_.empty() ? std::string{text, length} : std::exchange(self.gathered_, {});
            return true;
        });
    }

    /// Set member by member, and with a generic count, because hiredis 0.14 and 1.x differ in both.
    static redisReplyObjectFunctions make() noexcept {
        redisReplyObjectFunctions builders{};
        builders.createString = createString;
        builders.createArray = [](const redisReadTask* task, auto count) {
            return place(task, Reply::Type::array, [&](ReplyReader& self, Reply& reply) {
                if (!self.charge(static_cast<std::size_t>(count), bytesPerElement)) return false;
                reply.elements.reserve(static_cast<std::size_t>(count));
                return true;
            });
        };
        builders.createInteger = [](const redisReadTask* task, long long value) {
            return place(task, Reply::Type::integer, [&](ReplyReader& /*self*/, Reply& reply) {
                reply.integer = value;
                return true;
            });
        };
        builders.createNil = [](const redisReadTask* task) {
            return place(task, Reply::Type::nil, [](ReplyReader& /*self*/, Reply& /*reply*/) { return true; });
        };
        builders.freeObject = [](void* /*reply*/) {};
        return builders;
    }

    static redisReader* createReader() {
        static redisReplyObjectFunctions builders = make();
        redisReader* const reader = redisReaderCreateWithFunctions(&builders);
        if (reader == nullptr) throw std::bad_alloc{};
        return reader;
    }
};

ReplyReader::ReplyReader(std::size_t maxReplyBytes)
    : maxReplyBytes_{std::min(maxReplyBytes, std::string{}.max_size() - lineEnd.size())},
      reader_{Builders::createReader()} {
    reader_->privdata = this;
}

ReplyReader::~ReplyReader() { redisReaderFree(reader_); }

Failure ReplyReader::feed(std::string_view bytes, std::vector<Reply>& replies) {
    try {
        while (!bytes.empty() && !failure_) {
            const std::string_view piece = bytes.substr(0, missing_ > 0 ? missing_ : bytesPerParse);
            bytes.remove_prefix(piece.size());
            if (missing_ > 0) {
                gather(piece, replies);
            } else {
                parse(piece, replies);
            }
        }
    } catch (const std::bad_alloc&) {
        refuse(noMemoryForReply);
    }
    if (failure_) {
        partial_.elements = std::vector<Reply>{};
        std::string{}.swap(gathered_);
    }
    return failure_;
}

void ReplyReader::parse(std::string_view bytes, std::vector<Reply>& replies) {
    void* finished = nullptr;
    if (redisReaderFeed(reader_, bytes.data(), bytes.size()) == REDIS_OK) {
        while (redisReaderGetReply(reader_, &finished) == REDIS_OK) {
            if (finished == nullptr) {
                inspectUnparsed();
                return;
            }
            replies.push_back(std::exchange(partial_, {}));
            partialBytes_ = 0;
        }
    }
    if (!failure_) refuse(reader_->err == REDIS_ERR_OOM ? noMemoryForReply : reader_->errstr);
}

/// hiredis would buffer a line or a string of any length before it reports it. It stops after a value's type byte, and
/// leaves a whole line unparsed only if that is the length of a string that has not all arrived.
void ReplyReader::inspectUnparsed() {
    const std::string_view unparsed{reader_->buf + reader_->pos, reader_->len - reader_->pos};
    const auto [line, start] = splitOnce(unparsed, lineEnd);
    if (line.size() == unparsed.size()) {
        std::ignore = allowsLine(line.size() - (line.ends_with('\r') ? 1 : 0));
        return;
    }
    const std::size_t length = parseNumber<std::size_t>(line).value_or(std::numeric_limits<std::size_t>::max());
    if (!charge(length, 1)) return;
    gathered_.reserve(length + lineEnd.size());
    gathered_ = start;
    missing_ = length + lineEnd.size() - start.size();
    reader_->pos = reader_->len;
}

/// The string goes straight to the memory that the reply will own. hiredis is then shown an empty one in its place.
void ReplyReader::gather(std::string_view bytes, std::vector<Reply>& replies) {
    gathered_ += bytes;
    missing_ -= bytes.size();
    if (missing_ > 0) return;
    const std::size_t length = gathered_.size() - lineEnd.size();
    const std::string standIn = "0\r\n" + gathered_.substr(length);
    gathered_.resize(length);
    parse(standIn, replies);
}

bool ReplyReader::charge(std::size_t count, std::size_t bytesEach) {
    if (count > (maxReplyBytes_ - partialBytes_) / bytesEach) {
        refuse(fmt::format("it is larger than maxReplyBytes, which is {}", maxReplyBytes_));
        return false;
    }
    partialBytes_ += count * bytesEach;
    return true;
}

bool ReplyReader::allowsLine(std::size_t length) {
    if (length > maxLineBytes) refuse(fmt::format("a line is longer than {} bytes", maxLineBytes));
    return length <= maxLineBytes;
}

void ReplyReader::refuse(std::string_view reason) {
    failure_ = {errc::protocolError, fmt::format("unreadable reply: {}", reason)};
}

}  // namespace kvlease::detail
