<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rdmabench</groupId>
    <artifactId>rdmabench-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>report</artifactId>
  <description>Draws a report as text, HTML, CSV, JUnit XML or a zip archive</description>

  <dependencies>
    <dependency>
      <groupId>io.rdmabench</groupId>
      <artifactId>model</artifactId>
    </dependency>
    <dependency>
      <groupId>io.rdmabench</groupId>
      <artifactId>analysis</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.rdmabench</groupId>
      <artifactId>analysis</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>com.samskivert</groupId>
      <artifactId>jmustache</artifactId>
      <version>1.16</version>
    </dependency>
    <!-- PageAssets names this version too. The bundle holds all of D3's modules. -->
    <dependency>
      <groupId>org.webjars.npm</groupId>
      <artifactId>d3</artifactId>
      <version>7.9.0</version>
      <scope>runtime</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-csv</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jsoup</groupId>
      <artifactId>jsoup</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
