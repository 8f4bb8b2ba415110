record Till(String name, Seats seats, Payments payments) implements Runnable {
    @Override
    public void run() {
        for (int customer = 1; customer <= 6; customer++) {
            sell(name + "-" + customer);
        }
    }

    private void sell(String order) {
        if (seats.available() && payments.charge(order)) {
            System.out.println(order + ": ticket " + seats.take());
        }
    }
}
