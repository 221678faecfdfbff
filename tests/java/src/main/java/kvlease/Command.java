package kvlease;

/** One verb of the {@link Peer} protocol. Its result, as text, is the reply line. */
@FunctionalInterface
interface Command {
    String OK = "ok";

    Object run(Words arguments) throws Exception;
}
