public final class Main {
    public static void main(String[] args) {
        Spool spool = new Spool();
        for (String name : new String[] {"Sam Reed", "Zoë Müller"}) {
            spool.add(name);
        }
        new Printer().drain(spool);
    }
}
