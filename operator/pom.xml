<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rdmabench</groupId>
    <artifactId>rdmabench-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>operator</artifactId>
  <description>The Kubernetes operator</description>

  <properties>
    <argLine>-Djava.util.logging.manager=org.jboss.logmanager.LogManager</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.rdmabench</groupId>
      <artifactId>analysis</artifactId>
    </dependency>
    <dependency>
      <groupId>io.quarkiverse.operatorsdk</groupId>
      <artifactId>quarkus-operator-sdk</artifactId>
      <version>7.7.3</version>
      <exclusions>
        <exclusion>
          <groupId>io.quarkiverse.operatorsdk</groupId>
          <artifactId>quarkus-operator-sdk-helm</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-micrometer-registry-prometheus</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.quarkus</groupId>
        <artifactId>quarkus-maven-plugin</artifactId>
        <version>${quarkus.version}</version>
        <extensions>true</extensions>
        <executions>
          <execution>
            <goals>
              <goal>build</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
