# shellcheck shell=bash
# Keys, certificates and tokens, made anew for each lab. Elliptic curves, since RSA is slow under emulation.

LAB_KEYS=$LAB_STATE/keys

create_authority() {
  mkdir -p "$LAB_KEYS"
  new_certificate authority -subj /CN=rdmabench-lab
  openssl ecparam -name prime256v1 -genkey -noout -out "$LAB_KEYS/service-accounts.key"
  openssl ec -in "$LAB_KEYS/service-accounts.key" -pubout -out "$LAB_KEYS/service-accounts.pub" 2>/dev/null
  ssh-keygen -q -t ed25519 -N '' -f "$LAB_KEYS/ssh"
}

# issue_certificate NAME ALTERNATIVE_NAMES: NAME.crt and NAME.key, good for a server and a client.
issue_certificate() {
  new_certificate "$1" -subj "/CN=$1" -CA "$LAB_KEYS/authority.crt" -CAkey "$LAB_KEYS/authority.key" \
    -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth -addext "subjectAltName=$2"
}

new_certificate() {
  local name=$1 output
  shift
  output=$(openssl req -x509 -days 365 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -noenc \
    -keyout "$LAB_KEYS/$name.key" -out "$LAB_KEYS/$name.crt" "$@" 2>&1) || fail "openssl: $output"
}

# issue_kubeconfig USER GROUP: prints one with a new token. The API server reads the tokens once, when it starts.
issue_kubeconfig() {
  local user=$1 group=$2 token
  token=$(openssl rand -hex 16)
  echo "$token,$user,$user,$group" >>"$LAB_KEYS/tokens.csv"
  cat <<YAML
apiVersion: v1
kind: Config
current-context: lab
contexts:
  - name: lab
    context: {cluster: lab, user: lab}
clusters:
  - name: lab
    cluster:
      server: https://$API_ADDRESS
      certificate-authority-data: $(base64 --wrap 0 "$LAB_KEYS/authority.crt")
users:
  - name: lab
    user: {token: "$token"}
YAML
}
