package io.rdmabench.analysis.simulation;

import io.fabric8.kubernetes.api.model.Taint;
import io.rdmabench.analysis.select.NodeInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A node of the cluster, to be adjusted. It starts ready and free, with no labels or devices. */
public final class DraftNode {
  private final String name;
  private final Map<String, String> labels = new HashMap<>();
  private final List<Taint> taints = new ArrayList<>();
  private final Map<String, Long> capacity = new HashMap<>();
  private final Map<String, Long> allocatable = new HashMap<>();
  private final Map<String, Long> held = new HashMap<>();
  private boolean ready = true;
  private boolean cordoned;
  private long cpus = 192;
  private String busyWith;

  public DraftNode(String name) {
    this.name = name;
    labels.put("kubernetes.io/hostname", name);
  }

  public DraftNode labelled(String key, String value) {
    labels.put(key, value);
    return this;
  }

  public DraftNode tainted(String key, String value, String effect) {
    taints.add(new Taint(effect, key, null, value));
    return this;
  }

  public DraftNode offering(String resource, long units) {
    return offering(resource, units, units);
  }

  public DraftNode offering(String resource, long units, long healthyUnits) {
    capacity.put(resource, units);
    allocatable.put(resource, healthyUnits);
    return this;
  }

  public DraftNode withHeld(String resource, long units) {
    held.put(resource, units);
    return this;
  }

  public DraftNode withCpus(long count) {
    cpus = count;
    return this;
  }

  public DraftNode notReady() {
    ready = false;
    return this;
  }

  public DraftNode cordoned() {
    cordoned = true;
    return this;
  }

  public DraftNode busyWith(String pod) {
    busyWith = pod;
    return this;
  }

  public NodeInfo build() {
    return new NodeInfo(
        name,
        "uid-" + name,
        labels,
        taints,
        ready,
        cordoned,
        false,
        cpus,
        capacity,
        allocatable,
        held,
        busyWith);
  }
}
