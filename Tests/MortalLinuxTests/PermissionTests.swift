import Testing

@testable import MortalLinux

@Suite struct PermissionTests {
  @Test func aRefusalNamesTheSettingOrTheCapability() {
    func reason(tracer: Int32 = 0, owner: UInt32? = nil, scope: Int = 0, isCapable: Bool = false)
      -> String
    {
      TracePermission.explanation(
        tracer: tracer, owner: owner, scope: scope, hasCapability: isCapable)
    }
    #expect(reason(tracer: 7, scope: 1).contains("process 7 is tracing it"))
    #expect(reason(owner: 33, scope: 1).contains("user 33"))
    #expect(reason(owner: 33).contains("CAP_SYS_PTRACE"))
    #expect(reason(scope: 1).contains("ptrace_scope is 1"))
    #expect(reason(scope: 3, isCapable: true).contains("core file"))
    #expect(reason(scope: 1, isCapable: true).contains("seccomp"))
    #expect(reason().contains("sandbox"))
    let refusal = TracePermission.explanation(
      tracer: 0, owner: nil, scope: 1, hasCapability: false, isUndumpable: true)
    #expect(refusal.contains("undumpable"))
  }
}
