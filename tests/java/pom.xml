<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>kvlease</groupId>
  <artifactId>redisson-peer</artifactId>
  <version>1</version>
  <description>Java Redisson as a peer for kvlease's interoperability tests and benchmarks.</description>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- The Netty release that this Redisson depends on. -->
    <netty.version>4.2.22.Final</netty.version>
    <peer.output>${project.basedir}/target</peer.output>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson</artifactId>
      <version>4.9.0</version>
    </dependency>
    <!-- For TypedJsonJacksonCodec. -->
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>2.23.1</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>2.0.20</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-native-epoll</artifactId>
      <version>${netty.version}</version>
      <classifier>linux-${netty.arch}</classifier>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>x86</id>
      <activation><activeByDefault>true</activeByDefault></activation>
      <properties><netty.arch>x86_64</netty.arch></properties>
    </profile>
    <profile>
      <id>arm</id>
      <activation><os><arch>aarch64</arch></os></activation>
      <properties><netty.arch>aarch_64</netty.arch></properties>
    </profile>
  </profiles>

  <build>
    <directory>${peer.output}</directory>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.8.0</version>
        <configuration>
          <rules>
            <requireMavenVersion><version>3.10</version></requireMavenVersion>
            <requireJavaVersion><version>${maven.compiler.release}</version></requireJavaVersion>
          </rules>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <compilerArgs><arg>-Xlint:all,-classfile,-processing</arg></compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
