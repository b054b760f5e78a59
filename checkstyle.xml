<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Spotless owns the layout. These rules keep names plain and code small. -->
<module name="Checker">
  <module name="FileLength">
    <property name="max" value="450"/>
  </module>
  <!-- The catalogue of findings is one table, which grows by an entry for each reason. -->
  <module name="SuppressionSingleFilter">
    <property name="checks" value="FileLength"/>
    <property name="files" value="Reason\.java$"/>
  </module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="ConstantName"/>
    <module name="CyclomaticComplexity">
      <property name="max" value="15"/>
      <property name="switchBlockAsSingleDecisionPoint" value="true"/>
    </module>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="HideUtilityClassConstructor"/>
    <module name="MemberName"/>
    <module name="MethodLength">
      <property name="max" value="80"/>
    </module>
    <module name="MethodName"/>
    <module name="ModifierOrder"/>
    <module name="NeedBraces"/>
    <module name="NestedIfDepth">
      <property name="max" value="2"/>
    </module>
    <module name="OneTopLevelClass"/>
    <module name="ParameterName"/>
    <module name="StringLiteralEquality"/>
    <module name="TodoComment">
      <property name="format" value="TODO|FIXME"/>
    </module>
    <module name="TypeName"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
  </module>
</module>
