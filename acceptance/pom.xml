<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rdmabench</groupId>
    <artifactId>rdmabench-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>acceptance</artifactId>
  <description>Tests of the built product as a whole: architecture, command line, operator, chart and lab</description>

  <dependencies>
    <dependency>
      <groupId>io.rdmabench</groupId>
      <artifactId>analysis</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>io.rdmabench</groupId>
      <artifactId>cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.rdmabench</groupId>
      <artifactId>operator</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jsoup</groupId>
      <artifactId>jsoup</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
