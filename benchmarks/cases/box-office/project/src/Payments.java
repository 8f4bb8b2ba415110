import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

final class Payments {
    private final Set<String> confirmed = ConcurrentHashMap.newKeySet();

    // Under load the provider has been known to confirm an order twice.
    boolean charge(String order) {
        LockSupport.parkNanos(50_000_000);
        return confirmed.add(order);
    }
}
