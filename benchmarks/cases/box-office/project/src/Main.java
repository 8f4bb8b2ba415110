public final class Main {
    public static void main(String[] args) throws InterruptedException {
        Seats seats = new Seats(5);
        Payments payments = new Payments();
        Thread[] tills = new Thread[4];
        for (int n = 0; n < tills.length; n++) {
            tills[n] = new Thread(new Till("till" + n, seats, payments));
            tills[n].start();
        }
        for (Thread till : tills) {
            till.join();
        }
        System.out.println(seats.summary());
    }
}
