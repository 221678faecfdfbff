#include "protocol/reply_reader.hpp"

#include <hiredis/hiredis.h>

#include <new>
#include <utility>

namespace kvlease::detail {

namespace {

/// Null stops the parser, which then reports that it is out of memory.
Reply* place(const redisReadTask* task, Reply::Type type, std::string_view text = {}) noexcept {
    int depth = 0;
    for (const redisReadTask* outer = task->parent; outer != nullptr; outer = outer->parent) ++depth;
    if (depth > ReplyReader::maxDepth) return nullptr;
    try {
        // Growing the parent moves only finished elements, to which the parser no longer points.
        Reply& reply = task->parent == nullptr ? *static_cast<Reply*>(task->privdata)
                                               : static_cast<Reply*>(task->parent->obj)->elements.emplace_back();
        reply.type = type;
        reply.text = text;
        return &reply;
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

/// Set member by member, and with a generic count, because hiredis 0.14 and 1.x differ in both.
redisReplyObjectFunctions makeBuilders() noexcept {
    redisReplyObjectFunctions builders{};
    builders.createString = [](const redisReadTask* task, char* text, std::size_t length) -> void* {
        return place(task, task->type == REDIS_REPLY_ERROR ? Reply::Type::error : Reply::Type::text, {text, length});
    };
    builders.createArray = [](const redisReadTask* task, auto /*count*/) -> void* {
        return place(task, Reply::Type::array);
    };
    builders.createInteger = [](const redisReadTask* task, long long value) -> void* {
        Reply* const reply = place(task, Reply::Type::integer);
        if (reply != nullptr) reply->integer = value;
        return reply;
    };
    builders.createNil = [](const redisReadTask* task) -> void* { return place(task, Reply::Type::nil); };
    builders.freeObject = [](void* /*reply*/) {};
    return builders;
}

redisReader* createReader() {
    static redisReplyObjectFunctions builders = makeBuilders();
    redisReader* const reader = redisReaderCreateWithFunctions(&builders);
    if (reader == nullptr) throw std::bad_alloc{};
    return reader;
}

}  // namespace

ReplyReader::ReplyReader() : reader_{createReader()} { reader_->privdata = &partial_; }

ReplyReader::~ReplyReader() { redisReaderFree(reader_); }

Failure ReplyReader::feed(std::string_view bytes, std::vector<Reply>& replies) {
    void* finished = nullptr;
    if (redisReaderFeed(reader_, bytes.data(), bytes.size()) == REDIS_OK) {
        while (redisReaderGetReply(reader_, &finished) == REDIS_OK) {
            if (finished == nullptr) return {};
            replies.push_back(std::exchange(partial_, {}));
        }
    }
    const std::string reason = reader_->err == REDIS_ERR_OOM ? "too large or too deeply nested" : reader_->errstr;
    return {errc::protocolError, "unreadable reply: " + reason};
}

}  // namespace kvlease::detail
