import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

final class Frame {
    static byte[] pack(String text) {
        byte[] body = text.getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocate(4 + body.length).putInt(body.length).put(body).array();
    }

    static byte[] body(byte[] frame) {
        ByteBuffer buffer = ByteBuffer.wrap(frame);
        byte[] body = new byte[buffer.getInt()];
        buffer.get(body);
        return body;
    }
}
