run:
	javac -encoding UTF-8 -d build src/*.java
	java -cp build Main
