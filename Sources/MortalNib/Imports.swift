// `Data` and `URL` are part of this module's interface, and the rest of Foundation is slow to load.
#if canImport(FoundationEssentials)
  @_exported import FoundationEssentials
#else
  @_exported import Foundation
#endif
