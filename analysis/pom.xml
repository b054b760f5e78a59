<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rdmabench</groupId>
    <artifactId>rdmabench-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>analysis</artifactId>
  <description>Pure functions: plans a run, says what to do next and judges the results</description>

  <dependencies>
    <dependency>
      <groupId>io.rdmabench</groupId>
      <artifactId>model</artifactId>
    </dependency>
    <dependency>
      <groupId>com.cronutils</groupId>
      <artifactId>cron-utils</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The tests of later modules use the simulation too. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
