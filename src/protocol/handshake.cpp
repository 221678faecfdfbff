#include "protocol/handshake.hpp"

#include "core/text.hpp"
#include "protocol/resp_writer.hpp"
#include "protocol/server_error.hpp"

namespace kvlease::detail {

namespace {

/// Sent unasked, just before the server closes the connection.
bool turnsUsAway(std::string_view error) {
    return error.starts_with("ERR max number of clients") || error.starts_with("DENIED");
}

}  // namespace

void Handshake::write(const Login& login, std::string& output) {
    const auto add = [&](Step step, const auto&... words) {
        writeCommand(output, Request::command(Resend::unsafe, words...).arguments);
        steps_.push_back(step);
    };
    if (!login.username.empty()) {
        add(Step::authenticate, "AUTH", login.username, login.password);
    } else if (!login.password.empty()) {
        add(Step::authenticate, "AUTH", login.password);
    }
    if (login.database != 0) add(Step::selectDatabase, "SELECT", login.database);
    if (!login.clientName.empty()) add(Step::setName, "CLIENT", "SETNAME", login.clientName);
    if (login.readsFromClusterReplica) add(Step::allowReads, "READONLY");
    if (login.needsMaster) add(Step::checkRole, "ROLE");
    add(Step::ping, "PING");
}

Failure Handshake::read(const Reply& reply, const Log& log) {
    const Step step = steps_.front();
    steps_.pop_front();
    if (step == Step::checkRole && !reply.elements.empty() && reply.elements.front().text == "slave")
        return {errc::unavailable, "it is a replica, not the master"};
    if (reply.type != Reply::Type::error) return {};
    if (turnsUsAway(reply.text)) return {errc::notSent, reply.text};

    // A server that does not know AUTH quotes the arguments back.
    if (step == Step::authenticate) {
        return {errc::authenticationFailed, std::string{splitOnce(reply.text, ", with args").first}};
    }
    Failure failure = classifyServerError(reply.text);
    if (failure.code == errc::authenticationFailed) return failure;
    if (step == Step::selectDatabase) return blameConfig(failure, "cannot select the database");
    if (step == Step::allowReads) return failure;
    if (step == Step::setName) log.warnOnce("the server does not accept clientName: {}", failure.cause);
    if (step == Step::checkRole && failure.code != errc::unavailable)
        log.warnOnce("the server refuses ROLE, so a deposed master may answer reads: {}", failure.cause);
    return {};  // a busy or loading server refuses PING, but the connection is sound
}

}  // namespace kvlease::detail
