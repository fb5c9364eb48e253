// Times Weka's classifiers on an ARFF file: java -cp 'JARS/*' WekaTimes.java FILE CLASS...
// Prints a line for each: its class, the seconds of one fit, and the rows it classifies a second.

import java.io.FileReader;
import weka.classifiers.Classifier;
import weka.core.Instance;
import weka.core.Instances;

public class WekaTimes {
    static final int WARM_UP_ROWS = 1000;
    static final int PREDICTION_ROUNDS = 10;

    public static void main(String[] arguments) throws Exception {
        Instances rows = new Instances(new FileReader(arguments[0]));
        rows.setClassIndex(rows.numAttributes() - 1);
        for (int i = 1; i < arguments.length; i++) {
            Class<?> kind = Class.forName(arguments[i]);
            Classifier classifier = (Classifier) kind.getConstructor().newInstance();
            // A small fit loads the classes, so that start-up is left out as it is for symrules.
            classifier.buildClassifier(new Instances(rows, 0, Math.min(WARM_UP_ROWS, rows.size())));
            long start = System.nanoTime();
            classifier.buildClassifier(rows);
            double seconds = secondsSince(start);
            System.out.println(arguments[i] + " " + seconds + " " + rate(classifier, rows));
        }
    }

    static double rate(Classifier classifier, Instances rows) throws Exception {
        double fastest = Double.POSITIVE_INFINITY;
        for (int round = 0; round < PREDICTION_ROUNDS; round++) {
            long start = System.nanoTime();
            for (Instance row : rows) {
                classifier.classifyInstance(row);
            }
            fastest = Math.min(fastest, secondsSince(start));
        }
        return rows.size() / fastest;
    }

    static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }
}
