package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Stands in for OpenShift's API and its SCC admission. A pod that restricted-v2 would refuse is
 * admitted only if RBAC lets its account, or whoever creates it, use the SCC "privileged".
 */
final class OpenShift implements AutoCloseable {
  private static final String OBJECTS =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: securitycontextconstraints.security.openshift.io}
      spec:
        group: security.openshift.io
        scope: Cluster
        names: {kind: SecurityContextConstraints, plural: securitycontextconstraints}
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
      ---
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: scc}
      spec:
        matchConstraints:
          resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
        variables:
          - name: restricted
            expression: >-
              !object.spec.?hostNetwork.orValue(false) && !object.spec.?hostPID.orValue(false)
              && !object.spec.?securityContext.?runAsUser.hasValue()
              && object.spec.?volumes.orValue([]).all(volume, !has(volume.hostPath))
              && object.spec.containers.all(container, !container.?securityContext.?privileged.orValue(false)
              && !container.?securityContext.?runAsUser.hasValue()
              && !container.?securityContext.?capabilities.?add.hasValue())
        validations:
          - expression: >-
              variables.restricted || %s.%3$s || %s.%3$s
            message: unable to validate against any security context constraint
      ---
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: scc}
      spec: {policyName: scc, validationActions: [Deny]}
      ---
      apiVersion: v1
      kind: ServiceAccount
      metadata: {name: pod-maker, namespace: default}
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: pod-maker}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:controller:job-controller"}
      subjects: [{kind: ServiceAccount, name: pod-maker, namespace: default}]
      """
          .formatted(
              "authorizer",
              "authorizer.serviceAccount(request.namespace, object.spec.serviceAccountName)",
              "group('security.openshift.io').resource('securitycontextconstraints')"
                  + ".namespace(request.namespace).name('privileged').check('use').allowed()");

  private final ControlPlane controlPlane;

  OpenShift(ControlPlane controlPlane) {
    this.controlPlane = controlPlane;
    controlPlane.kubectl("create", "-f", "-").input(OBJECTS).run().ok();
    // The API server learns of a policy through a watch.
    Eventually.holds(
        () ->
            assertThat(
                    controlPlane
                        .kubectl(
                            "run",
                            "probe",
                            "--image=none",
                            "--privileged",
                            "--dry-run=server",
                            "--overrides={\"spec\": {\"serviceAccountName\": \"pod-maker\"}}",
                            "--as=system:serviceaccount:default:pod-maker")
                        .run()
                        .err())
                .contains("unable to validate against any security context constraint"));
  }

  @Override
  public void close() {
    controlPlane.kubectl("delete", "-f", "-").input(OBJECTS).run().ok();
  }
}
