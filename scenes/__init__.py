"""What people do with animats: scene files, the run loop, measures, pictures, the viewer and the command."""
