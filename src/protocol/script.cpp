#include <kvlease/detail/request.hpp>

#include <openssl/sha.h>
#include <boost/algorithm/hex.hpp>

#include <utility>

namespace kvlease::detail {

namespace {

struct OwnedScript : Script {
    std::string text;
    std::string digest;
};

}  // namespace

std::shared_ptr<const Script> makeScript(std::string source) {
    auto script = std::make_shared<OwnedScript>();
    script->text = std::move(source);
    std::string digest(SHA_DIGEST_LENGTH, '\0');
    SHA1(reinterpret_cast<const unsigned char*>(script->text.data()), script->text.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
    script->digest = boost::algorithm::hex_lower(digest);
    script->source = script->text;
    script->sha1 = script->digest;
    return script;
}

}  // namespace kvlease::detail
